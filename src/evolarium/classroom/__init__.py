"""A whole class on one computer: a room of the viewer for each pupil, and a board for the teacher."""
