"""The methods of `fewlabel.Project`, with a module for each thing that users do."""
