"""The IR: nodes, types, symbols and intrinsics, and what derives from their declarations."""
