"""What an analysis answers. The statistics fill these in, and the report reads them."""
