"""The dashboard: one state object per browser tab, and the views that read it."""
