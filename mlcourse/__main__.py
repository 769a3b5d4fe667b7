from mlcourse.cli import main

main()
