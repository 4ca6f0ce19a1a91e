# The made-up project and runs of `penta demo`.

# The project's files, by path.
files:
  .gitignore: |
    /made-up
  .penta/config.md: |
    ---
    format: 1
    gate: {sample: 0}
    ---

    No work is drawn at random for a review, so that the demo is the same each time.
  AGENTS.md: |
    # A made-up shop

    - Run the tests with `npm test`.
    - Load the sample data with `python scripts/seed.py`.
  Makefile: |
    db-up:
    	docker compose up --detach --wait db
  package.json: |
    {"name": "shop", "scripts": {"build": "tsc", "test": "vitest run"}}
  scripts/seed.py: |
    print("Loaded 40 products")

models: {main: claude-opus-4-6, sub_agents: claude-sonnet-4-6}
tokens_per_call: {input: 50, output: 900, cache_read: 90000, cache_write: 4000}

# The pieces of work that runs are put together from. AREA stands for the conversation's `area`.
scenes:
  look:
    - {run: rg -l AREA src, output: src/AREA.ts}
    - {read: src/AREA.ts}
    - {read: src/AREA.test.ts}
    - {read: src/routes/AREA.ts}
    - {read: src/pages/AREA.tsx}
    - {read: src/db/AREA.ts}
  edit:
    - {edit: src/db/AREA.ts}
    - {edit: src/AREA.ts}
    - {edit: src/routes/AREA.ts}
    - {edit: src/pages/AREA.tsx}
    - {edit: src/AREA.test.ts}
  review:
    - {run: git diff main, output: "+export function AREA() {}"}
    - {read: src/AREA.ts}
  pass:
    - &pass {run: npm test -- AREA, output: All tests passed}
  no-database:
    - &refused
      run: npm test -- AREA
      error: "Error: connection refused: the test database is not running"
  guess:
    - {run: docker ps, output: CONTAINER ID   IMAGE   STATUS}
    - *refused
  search:
    - {read: package.json}
    - {run: npm install, output: up to date}
    - *refused
    - {read: Makefile}
  start-database:
    - {run: make db-up, output: Container shop-db-1 Healthy}
    - *pass
  seed:
    - {run: python scripts/seed.py, error: "bash: python: command not found"}
    - {run: python3 scripts/seed.py, output: Loaded 40 products}
  build:
    - {run: npm run build, error: "Error: Cannot find module '.prisma/client'"}
    - {run: npx prisma generate, output: Generated Prisma Client}
    - {run: npm run build, output: Built}
  changelog:
    - {person: Always add a changelog entry when you change the public API}
    - {edit: CHANGELOG.md}

# The conversations before the rule is merged, with the scenes of the main agent and of each
# sub-agent. A run has succeeded, unless `failed` names its agent.
before:
  - days_ago: 27
    area: coupons
    task: Add coupon codes
    runs: {main: [look, look, edit, no-database, search, start-database], reviewer: [review]}
  - days_ago: 26
    area: search
    task: Sort search results by price
    runs: {main: [look, seed, edit, edit, changelog], test-runner: [pass]}
  - days_ago: 25
    area: login
    task: Lock an account after five wrong passwords
    runs: {main: [look, look, look, edit], test-runner: [no-database, guess, start-database]}
  - days_ago: 22
    area: invoices
    task: Round invoice totals
    runs: {main: [look, edit, build], test-runner: [no-database, search, start-database]}
  - days_ago: 21
    area: cart
    task: Keep the cart after a login
    runs: {main: [look, look, seed, edit, edit], test-runner: [pass], reviewer: [review]}
  - days_ago: 19
    area: refunds
    task: Allow partial refunds
    runs: {main: [look, look, edit, edit, no-database, guess, start-database, changelog]}
  - days_ago: 18
    area: export
    task: Export orders as CSV
    runs: {main: [look, edit, build, seed], test-runner: [no-database, guess, guess]}
    failed: [test-runner]
  - days_ago: 15
    area: orders
    task: Let people cancel an order
    runs: {main: [look, look, edit, edit], test-runner: [pass], reviewer: [review]}
    failed: [reviewer]
  - days_ago: 14
    area: shipping
    task: Add a shipping zone
    runs: {main: [look, edit, changelog], test-runner: [no-database, guess, start-database]}
  - days_ago: 12
    area: stock
    task: Warn when stock is low
    runs: {main: [look, look, look, seed, edit, edit, build], test-runner: [pass]}
  - days_ago: 11
    area: taxes
    task: Apply reduced tax rates
    runs: {main: [look, look, edit, changelog], test-runner: [no-database, search, start-database]}
  - days_ago: 8
    area: emails
    task: Send a receipt by email
    runs: {main: [look, edit, edit, build, seed], test-runner: [no-database, guess, start-database]}

# The conversations after the rule is merged.
after:
  - days_ago: 5
    area: wishlist
    task: Add a wish list
    runs: {main: [look, look, edit, edit, no-database, start-database]}
  - days_ago: 4
    area: payments
    task: Retry a declined payment
    runs: {main: [look, look, seed, edit, changelog], test-runner: [no-database, start-database]}
  - days_ago: 4
    area: banners
    task: Schedule a banner
    runs: {main: [look, edit], test-runner: [pass], reviewer: [review]}
  - days_ago: 3
    area: ratings
    task: Show average ratings
    runs: {main: [look, edit, build], test-runner: [no-database, start-database]}
  - days_ago: 2
    area: accounts
    task: Let people close an account
    runs: {main: [look, look, edit, edit], test-runner: [no-database, start-database]}
  - days_ago: 1
    area: prices
    task: Show prices in other currencies
    runs: {main: [look, look, edit, no-database, start-database], reviewer: [review]}
