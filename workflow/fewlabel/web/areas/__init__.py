"""The app's screens. Each module or package here has an `area`, which `routing.areas` finds."""
