"""What the site says of a village."""
