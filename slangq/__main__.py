from slangq.cli import main

main()
