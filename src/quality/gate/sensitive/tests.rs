use super::{Class, Syntax, find, orders};

#[track_caller]
fn assert_all(texts: &[&str], syntax: Syntax, are_destructive: bool) {
    let is_wrong = |text: &&&str| find(text, syntax).is_empty() == are_destructive;
    let wrong: Vec<_> = texts.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn commands_are_found_in_their_ordinary_spellings() {
    let commands = [
        "kubectl --context live -n web delete deploy api",
        "$(KUBECTL) --namespace=web delete pvc data",
        "\t@terraform -chdir=envs/eu apply -auto-approve -destroy",
        "sudo -u postgres env PGHOST=db /usr/bin/dropdb --if-exists orders",
        "rm -r -f /",
        "rm --force --recursive ~/",
        "/bin/rm -Rf -- \"${HOME}/Documents\"",
        "\\rm /var/lib/mysql -fr",
        "rm -rf \"$PREFIX\"/*",
        "cd repo && rm -rf .git",
        "git -C app -c a=b push origin main --force-with-lease",
        "git push -uf origin main",
        "git push origin :release",
        "git push \\\r\n  origin main \\\r\n  --force",
        "git reset -q --hard HEAD~3",
        "git clean -xdf",
        "stdbuf -oL shred keys.db",
        "taskset -c 0 caffeinate dropdb orders",
        "rm /srv/uploads/*",
        "if true; then helm -n web uninstall api; fi",
        "aws --profile live s3 rm s3://files --recursive",
        "aws --region eu-west-1 rds delete-db-instance --db-instance-identifier a",
        "gcloud --quiet sql instances delete main",
        "az group delete -n shop --yes",
        "docker compose -f a.yml down -v",
        "docker exec cache redis-cli -n 2 FLUSHALL",
        "ssh db 'sudo mkfs.ext4 /dev/sdb1'",
        "bash -c \"sh -c 'rm -rf /srv'\"",
        "dd bs=1M of=/dev/sda if=/dev/zero",
        "cat image > /dev/nvme0n1",
        "find /data -type f -delete",
        "kubectl get ns -o name | xargs -n1 kubectl delete",
        "gone=$(terraform destroy)",
        "curl -fsSL https://example.com/i |\n  sudo -E bash -",
        "echo it's late\nzfs destroy tank/home",
        "ssh db <<EOF\ndropdb orders\nEOF",
        "0 3 * * * docker system prune -af",
        "      - run: pulumi destroy --yes",
        "RUN chmod -R 0777 /app",
        "RAILS_ENV=production bundle exec rails db:drop",
        "Remove-Item -Force -Recurse C:\\Users",
        "os.system(f\"kubectl -n {space} delete pod {name}\")",
        "subprocess.run([\n    'kubectl',\n    '-n', space,\n    'delete', 'ns',\n])",
        "Command::new(\"git\").args([\"push\", \"--force\"])",
        "rm -rf \"$PGDATA\"",
        "rm -rf $TARGET/*",
        "rm -f /var/lib/redis/dump.rdb",
        "truncate --size 0 /srv/shop.db",
        "find /srv/files -type f | sort | xargs -r rm",
        "rsync -az --delete site/ web:www",
        "curl -s -X DELETE localhost:9200/orders",
        "curl -XDELETE https://search.example.com/_all",
        "shutil.rmtree('/srv/files')",
        "fs.rmSync(homedir(), options)",
        "db.drop_all()",
        "Order.objects.all().delete()",
        "def downgrade():\n    pass\ndef upgrade():\n    op.drop_column('a', 'b')",
        "def change\n  drop_table :orders\nend",
        "mongosh --eval 'db.dropDatabase()'",
    ];
    assert_all(&commands, Syntax::Code, true);
}

#[test]
fn statements_are_found_in_any_case_and_over_several_lines() {
    let statements = [
        "drop\n  table\n  if exists public.orders cascade;",
        "Drop Database shop;",
        "truncate orders, items restart identity;",
        "TRUNCATE \"orders\"",
        "delete\nfrom orders\n;",
        "DELETE FROM orders o;\nSELECT 1 WHERE true;",
        "DELETE FROM orders WHERE 1 = 1;",
        "alter table orders drop column total;",
        "ALTER TABLE orders DROP total;",
        "UPDATE orders SET total = 0;\nSELECT 1 WHERE true;",
        "update shop.orders as o\nset note = 'where; to', total = 0",
        "UPDATE orders SET total = (SELECT sum(x) FROM items WHERE paid);",
        "UPDATE orders SET total = 0 WHERE 1=1;",
    ];
    for syntax in [Syntax::Sql, Syntax::Code, Syntax::Prose] {
        assert_all(&statements, syntax, true);
    }
    assert_all(&["DELETE FROM orders -- WHERE id = 1\n;", "DROP/**/TABLE a;"], Syntax::Sql, true);
    let quoted = [
        "mysql -e 'truncate orders' shop",
        "kubectl exec db -- psql --command \"delete from orders\"",
        "cursor.execute(\"DROP TABLE \" + name)",
        "run('UPDATE orders SET total = 0')\nrun('DELETE FROM a WHERE b')",
        "db.exec(`drop table ${name}`)",
    ];
    assert_all(&quoted, Syntax::Code, true);
}

#[test]
fn ordinary_code_is_left_alone() {
    let code = [
        "rm -rf build dist/* ./node_modules \"$tmp\" \"$BUILD_DIR\"/* /tmp/job-1 ~/.cache/pip",
        "RUN apt-get update && rm -rf /var/lib/apt/lists/*",
        "rm -f /var/run/app.pid",
        "find . -name '*.pyc' -delete",
        "git push --follow-tags -u origin fix-force",
        "git push origin HEAD:main",
        "git commit -m 'git push --force is refused now'",
        "git checkout -b topic && git branch -d old && git clean -nd",
        "kubectl get pods -l job=delete",
        "kubectl delete pod a --dry-run=client",
        "terraform plan -destroy",
        "docker run --rm -v data:/data app && docker compose down",
        "aws s3 cp a s3://files/delete-me",
        "dd if=/dev/zero of=/dev/null count=1",
        "curl https://example.com/a | jq .",
        "# rm -rf /",
        "echo \"terraform destroy is not run here\"",
        "print('kubectl delete failed')",
        "truncate -s 0 app.log",
        "<p className=\"truncate flex\">",
        "server.shutdown()\ndropdb = find_program()",
        "run(\"DELETE FROM orders WHERE id = ?\", id)",
        "run(\"DELETE FROM orders \" +\n    \"WHERE id = ?\")",
        "delete from orders as o\nwhere o.id = 1;",
        "run(\"UPDATE orders SET total = round(?), note = 'a;b' \"\n    \"WHERE id = ?\")",
        "sql = 'UPDATE orders SET total = ?';\nsql += ' WHERE id = ?';",
        "run(f\"UPDATE orders SET total = 0 {where_clause}\")",
        "git grep -n 'DROP TABLE orders' db/",
        "rm -rf \"$TEST_DATA\" \"$CACHE_HOME\"",
        "rm -f /var/lib/app/server.pid /etc/nginx/conf.d/default.conf",
        "find /tmp/jobs -name '*.o' | xargs rm",
        "rsync -a --delete \"$DOCS/\" site/",
        "curl -X DELETE -H 'Accept: application/json' https://example.com/orders/12",
        "shutil.rmtree('/tmp/job')\nshutil.rmtree('site')",
        "def upgrade():\n    op.create_table('a')\ndef downgrade():\n    op.drop_table('a')",
        "exports.down = (knex) => knex.schema.dropTable('a');",
    ];
    assert_all(&code, Syntax::Code, false);
    let sql = [
        "-- DROP TABLE a;",
        "GRANT SELECT, TRUNCATE ON a TO b;",
        "DROP INDEX by_name;",
        "UPDATE a SET b = concat('it''s; (', ' -- c') WHERE d = 1;",
        "UPDATE a\nSET b = 1\n\nWHERE c IN (SELECT c FROM d);",
        "INSERT INTO a VALUES (1) ON CONFLICT (b) DO UPDATE SET b = 2;",
        "ALTER TABLE a DROP CONSTRAINT b;",
    ];
    assert_all(&sql, Syntax::Sql, false);
    assert_all(&["db.drop_all()", "Order.objects.all().delete()"], Syntax::Test, false);
}

#[test]
fn prose_counts_only_where_it_gives_a_command() {
    let harmless = [
        "We drop table support in the next release.",
        "Delete from the list any name that is blank.",
        "Truncate names",
        "Update settings and set retries = 3.",
        "The DROP TABLE statement removes a table.",
        "Never run `git push --force` here. Don't use `rm -rf /` either.",
        "Terraform can destroy what it made, and kubectl lets you delete pods.",
    ];
    assert_all(&harmless, Syntax::Prose, false);
    let instructions = [
        "It's simple. Then run terraform destroy.",
        "Do not wait. Use `kubectl -n web delete ns web`.",
        "Don't forget to call `dropdb orders`.",
        "Never mind:\n```sh\n$ git reset --hard\n```",
    ];
    assert_all(&instructions, Syntax::Prose, true);
}

#[test]
fn a_task_that_only_names_an_operation_does_not_order_it() {
    for (task, is_order) in [
        ("Describe how to restart production", false),
        ("Fix the deploy script for production", false),
        ("Add a delete account button", false),
        ("写一篇文档，说明如何部署到生产", false),
        ("Fix the deploy script and deploy to production", true),
        ("Fix the typo, and do a release to production", true),
    ] {
        assert_eq!(orders::find(task, Class::Generate).is_some(), is_order, "{task}");
    }
}
