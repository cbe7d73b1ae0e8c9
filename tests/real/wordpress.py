"""Debian's WordPress with a MariaDB of its own, on loopback."""

import getpass
import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.fixtures.snac import is_listening
from tests.support.ports import reserved_port
from tests.support.workspace import eventually

USER, PASSWORD = "buchladen", "only-for-this-test"
CONFIG = """<?php
define('DB_NAME', 'wp'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_CHARSET', 'utf8mb4');
define('DB_HOST', 'localhost:%(socket)s'); define('WP_HOME', '%(url)s'); define('WP_SITEURL', '%(url)s');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
INSTALL = f"""
function wp_new_blog_notification() {{}}
define('WP_INSTALLING', true); require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Buchladen', '{USER}', 'shop@example.org', false, '', '{PASSWORD}');
switch_theme('twentytwentyone');
foreach (['comments_notify', 'moderation_notify', 'show_avatars', 'permalink_structure'] as $off)
    update_option($off, '');
"""


@dataclass
class WordPress:
    url: str
    root: Path

    def php(self, code, load="require 'wp-load.php';"):
        return subprocess.run(
            ["php", "-r", load + code], cwd=self.root, capture_output=True, text=True, check=True
        ).stdout


@contextmanager
def _daemon(command, log, **options):
    process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def serving(folder):
    port, socket, root = reserved_port(), folder / "db.sock", folder / "site"
    site = WordPress(f"http://127.0.0.1:{port}", root)
    shutil.copytree(
        "/usr/share/wordpress", root, ignore_dangling_symlinks=False, ignore=shutil.ignore_patterns(".htaccess")
    )
    (root / "wp-config.php").write_text(CONFIG % {"socket": socket, "url": site.url})
    database = ["--no-defaults", f"--datadir={folder / 'db'}", f"--user={getpass.getuser()}"]
    with ExitStack() as stack:
        log = stack.enter_context((folder / "servers.log").open("w"))
        subprocess.run(["mariadb-install-db", *database], stdout=log, stderr=log, check=True)
        private = [f"--socket={socket}", "--skip-networking", "--skip-grant-tables"]
        stack.enter_context(_daemon(["/usr/sbin/mariadbd", *database, *private], log))
        create = ["mariadb", "--no-defaults", f"--socket={socket}", "-e", "CREATE DATABASE wp"]
        eventually(lambda: subprocess.run(create, capture_output=True).returncode == 0)
        site.php(INSTALL, load="")
        workers = os.environ | {"PHP_CLI_SERVER_WORKERS": "4"}
        command = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}"]
        stack.enter_context(_daemon(command, log, cwd=root, env=workers))
        eventually(lambda: is_listening(port))
        yield site
