from ranflow.cli import main

main()
