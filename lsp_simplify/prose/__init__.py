"""From files and markup to prose spans with exact source offsets."""
