from bardo_cli.main import main

main()
