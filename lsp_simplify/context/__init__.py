"""The context stage: a masked language model in int8. It runs in the worker process."""
