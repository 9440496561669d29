"""Drawing. A frame follows from a Scene and a size alone."""
