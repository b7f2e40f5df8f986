from humor.cli import main

main()
