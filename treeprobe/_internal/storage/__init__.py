"""How files are written: whole or not at all, and with a stamp that says what made them."""
