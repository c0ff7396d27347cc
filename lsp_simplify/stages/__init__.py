"""The stages that gather evidence about a word: the lexicon here, the models in a worker."""
