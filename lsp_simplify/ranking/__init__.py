"""One ranker and one scorer, for whatever evidence has arrived."""
