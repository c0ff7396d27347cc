"""The files of a pack, shared by its reader and its builder. docs/packs.md describes them."""

import numpy as np

FORMAT = 1
ZIPF_SCALE = 25
GLOSSES_PER_BLOCK = 64
CEFR = ("", "A1", "A2", "B1", "B2", "C1", "C2")
# How safely a word's first substitute can be swapped in blind; "" where nobody has said.
GRADES = ("", "sure", "usual", "depends", "term")

# Bits of a word's `flags`.
IN_DICTIONARY = 1
ALSO_A_NAME = 2
STARTS_PHRASE = 4
FIXED_EXPRESSION = 8
NEVER_OFFER = 16
CEFR_ESTIMATED = 32
WORDY = 64  # Padding rather than rare: a set phrase, or a word on the plain-language list.
MAIN_SPELLING = 128
OTHER_SPELLING = 256

# Bits of a candidate's `sources`.
THESAURUS = 1
RELATED = 2
NEIGHBOUR = 4
PLAIN_LIST = 8
LABELLED = 16
OTHER_SENSE = 32
BANNED = 64  # An opposite, or another spelling of the same word.

# A field named after a table is a row's first row there; the next row's is one past its last.
TABLES = {
    "words": np.dtype(
        [
            ("zipf", "u1"),
            ("complexity", "u1"),
            ("cefr", "u1"),
            ("flags", "<u2"),
            ("readings", "<u4"),
        ]
    ),
    "readings": np.dtype([("entry", "<u2"), ("tag", "u1"), ("prior", "u1")]),
    "entries": np.dtype(
        [
            ("lemma", "<u4"),
            ("grade", "u1"),
            ("forms", "<u4"),
            ("candidates", "<u4"),
            ("senses", "<u4"),
        ]
    ),
    "forms": np.dtype([("word", "<u4"), ("tag", "u1")]),
    "candidates": np.dtype(
        [
            ("entry", "<u2"),
            ("prior", "u1"),
            ("similarity", "u1"),
            ("sources", "u1"),
            ("place", "u1"),
            ("in_senses", "u1"),
        ]
    ),
    "senses": np.dtype([("gloss", "<u4")]),
    "spellings": np.dtype([("main", "<u4"), ("other", "<u4")]),
    "gloss_blocks": np.dtype([("gloss_bytes", "<u4")]),
    "gloss_bytes": np.dtype("u1"),
}
