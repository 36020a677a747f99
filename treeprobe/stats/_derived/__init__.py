"""The model that follows from a design, and the evidence on a claim under it."""
