from pictale.cli import main

main()
