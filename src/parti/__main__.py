from parti.cli import main

main(prog_name="parti")
