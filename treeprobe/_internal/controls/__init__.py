"""Controls: each tests the claims again, with one objection met."""
