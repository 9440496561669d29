"""What `export` and `report` write."""
