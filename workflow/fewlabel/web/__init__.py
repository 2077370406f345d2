"""The app: a thin layer over projects. Its screens are the modules of `areas`."""
