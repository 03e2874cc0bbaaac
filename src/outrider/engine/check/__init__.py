"""Reading a patch's changed lines for the ways in which agents cut corners."""
