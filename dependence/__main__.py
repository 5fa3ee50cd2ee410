from dependence.cli import main

raise SystemExit(main())
