"""Words, sentences, their marked targets, and trees."""
