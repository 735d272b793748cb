#!/usr/bin/env python
from slangq.cli import main

if __name__ == "__main__":
    main()
