"""Files and JSON to the arrays of a sample, and back. `Sample` and `formats` are the public way in."""
