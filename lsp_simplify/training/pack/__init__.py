"""Building a language pack from public data and a recipe."""
