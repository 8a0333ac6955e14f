"""What a browser tab shows. Views read the state, and call it."""
