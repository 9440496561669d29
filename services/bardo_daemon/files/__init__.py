"""Reading events from files and pipes, as people save them."""
