"""`python -m linkavenger`."""

from linkavenger.cli import main

main()
