"""Writers from a `Document` to text. In each format, names and words stay text and never become syntax."""
