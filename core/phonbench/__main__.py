from phonbench.cli import main

main(prog_name="phonbench")
