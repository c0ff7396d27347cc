"""Config files and word lists: which settings hold for which file."""
