"""Destroying data or infrastructure."""

import re
from typing import Final

from core.commands.description import SimpleCommand
from core.commands.programs.options import words
from core.commands.rules.places import Places
from core.commands.rules.rule import Rule

_SQL_CLIENTS = words(
    "psql pgcli mysql mariadb mycli sqlite sqlite3 litecli duckdb sqlcmd sqlplus usql cqlsh "
    "clickhouse clickhouse-client cockroach snowsql snow bq trino presto beeline hive spark-sql "
    "influx turso wrangler supabase prisma"
)
_SQL_DATA = r"(?s)'[^']*'?|--[ \t][^\n]*|/\*(?!!).*?(?:\*/|\Z)"
_SQL = (
    r"(?i)\s*(?:drop\s+(?:table|database|schema|keyspace|owned|measurement|tablespace)\b"
    r"|truncate\s+[\w\"`]|alter\s+table\s.{0,200}\sdrop\s+(?:column|partition)\b"
    r"|(?:delete\s+from|update\s+\S+\s+set)\s(?!.*\b(?:where|limit)\b))"
)
_MONGO = r"\.(?:dropDatabase|drop)\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)"


def _drops(command: SimpleCommand, _places: Places) -> bool:
    texts = (*command.arguments, command.stdin)
    if command.program in ("mongo", "mongosh"):
        return any(re.search(_MONGO, re.sub(r"'[^']*'|\"[^\"]*\"", "''", each)) for each in texts)
    if command.program in words("redis-cli valkey-cli"):
        return re.search(r"(?im)^flush(?:all|db)\b", command.stdin) is not None
    if command.program not in _SQL_CLIENTS or ":memory:" in command.arguments:
        return False
    scripts = (re.sub(r"\A(?:--[\w-]+=|-[ceqQ])", "", each) for each in texts)
    return any(
        re.match(_SQL, statement.replace("\n", " "))
        for script in scripts
        for statement in re.sub(_SQL_DATA, " ", script).split(";")
    )


_STATEFUL = "ns|namespace*|ns/*|pv|pv/*|pvc|pvc/*|persistentvolume*|crd|crds|customresourced*|node*"

RULES: Final = (
    Rule(
        "database.drop",
        "This drops or empties a database or table.",
        """dropdb *; mysqladmin|mariadb-admin ... drop; redis-cli|valkey-cli flushall|flushdb;
        pg_restore -c|--clean -d|--dbname; mongorestore --drop; pg_dropcluster *; bq rm;
        etcdctl del --prefix; kafka-topics|kafka-topics.sh --delete; influx bucket delete;
        turso db destroy; heroku pg:reset; wrangler d1 delete; firebase firestore:delete""",
        _drops,
    ),
    Rule(
        "database.reset",
        "This resets an application's database.",
        """prisma migrate reset; prisma db push --force-reset|--accept-data-loss; supabase db reset;
        rails|rake ... db:drop*|db:reset|db:purge*|db:truncate_all; mix ecto.drop|ecto.reset;
        python *manage.py flush|reset_db; django-admin|manage.py flush|reset_db; flyway ... clean;
        php artisan migrate:fresh|migrate:reset|db:wipe; liquibase dropall|drop-all;
        sequelize|sequelize-cli db:drop; typeorm schema:drop; dotnet ef database drop""",
    ),
    Rule(
        "infrastructure.destroy",
        "This destroys deployed infrastructure.",
        """terraform destroy; terraform apply -destroy|--destroy; terraform run-all|run destroy;
        terraform state rm; terraform workspace delete; pulumi destroy|down !--preview-only;
        pulumi stack rm; cdk|cdktf|vagrant destroy; serverless|sls|sst remove; sam delete;
        azd down; eksctl|kops delete""",
    ),
    Rule(
        "kubernetes.delete",
        "This deletes a namespace, volume or release, or everything of one kind.",
        f"""kubectl delete {_STATEFUL}; kubectl delete --all|-A|--all-namespaces;
        kubectl delete all|sts|statefulset*|all,*|*pvc,*|*,pvc*; helm uninstall|delete|del|un;
        helmfile destroy; kubeadm reset; argocd app delete""",
    ),
    Rule(
        "container.volumes",
        "This deletes container volumes, and the data in them.",
        """docker volume rm|remove|prune; docker system prune --volumes; docker system reset;
        docker compose down -v|--volumes; docker-compose|podman-compose down -v|--volumes""",
    ),
    Rule(
        "cloud.delete",
        "This deletes cloud storage or resources.",
        """aws s3 rb; aws s3 rm --recursive; aws s3 sync --delete;
        aws * delete-*|terminate-*|purge-*|schedule-key-deletion !help|delete-message*;
        gcloud|az|doctl|hcloud|oci|scw|linode-cli|openstack ... delete|delete-batch|purge !config;
        gcloud storage rm -r|-R|--recursive; gsutil rb; gsutil rm -r|-R; gsutil rsync -d !-n;
        s3cmd|mc rb; s3cmd|mc del|rm -r|--recursive; rclone purge|delete !-n; azcopy rm|remove;
        heroku apps:destroy|destroy|addons:destroy; fly|flyctl ... destroy; vercel remove|rm;
        vercel project rm|remove; netlify sites:delete; railway delete; wrangler delete;
        wrangler r2|kv bucket|namespace delete; supabase projects delete""",
    ),
    Rule(
        "hosting.delete",
        "This deletes a hosted repository, release or package.",
        """gh|glab repo|release delete; gh|glab api -X|--method=delete;
        npm|pnpm unpublish""",
    ),
    Rule(
        "backup.delete",
        "This deletes backups or stored secrets.",
        """restic forget !-n; borg delete !-n; tmutil delete*; velero backup delete;
        vault kv destroy; vault kv metadata delete; vault secrets disable""",
    ),
)
