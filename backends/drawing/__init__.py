"""Pictures of the IR. A view makes a `Diagram`, and `render` turns any diagram into a file."""
