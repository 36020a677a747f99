"""What an analysis answers. The statistics fill these records in, and the report reads them."""
