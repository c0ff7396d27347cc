"""Builds packs and models from public data. The core never imports this."""
