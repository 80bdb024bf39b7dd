"""The one evolutionary loop, its toolbox, islands and evolutionary programming."""
