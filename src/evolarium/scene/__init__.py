"""What a world shows: layers of shapes, keys, charts and inspector panels."""
