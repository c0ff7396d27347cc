from lsp_simplify.cli.main import main

raise SystemExit(main())
