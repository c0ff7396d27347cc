"""The language server. LSP types stay in this folder."""
