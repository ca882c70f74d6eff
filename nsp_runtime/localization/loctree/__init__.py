"""The LocTree2 and LocTree3 methods."""
