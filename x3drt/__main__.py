from x3drt.cli.main import main

main()
