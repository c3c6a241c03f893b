use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Built at run time, so that no scanner takes this file for a leak.
fn tokens() -> Vec<String> {
    let body = |length: usize| "aB3".chars().cycle().take(length).collect::<String>();
    let hex = |length: usize| body(length).to_lowercase();
    vec![
        format!("ghp_{}", body(36)),
        format!("github_pat_{}", body(60)),
        format!("glpat-{}", body(20)),
        format!("sk-{}", body(48)),
        format!("sk-ant-api03-{}", body(80)),
        format!("sk_live_{}", body(24)),
        format!("xoxb-1234567890-{}", body(24)),
        format!("AKIA{}", body(16).to_uppercase()),
        format!("AIza{}", body(35)),
        format!("hf_{}", body(34)),
        format!("dapi{}", hex(32)),
        format!("SK{}", hex(32)),
        format!("sbp_{}", hex(40)),
        format!("lin_api_{}", body(40)),
        format!("glsa_{}_{}", body(32), hex(8)),
        format!("tskey-auth-{}-{}", body(12), body(32)),
        format!("NRAK-{}", body(27).to_uppercase()),
        format!("ATATT3{}", body(186)),
        format!("dp.st.prod.{}", body(43)),
        format!("{}.atlasv1.{}", body(14), body(67)),
        format!("abc8Q~{}", body(34)),
        format!("123456789:AA{}", body(33)),
        format!("{}-us21", hex(32)),
        format!("1//0{}", body(99)),
        format!("oy2{}", hex(43)),
        format!("cio{}", body(32)),
        format!("eyJ{0}.eyJ{0}.{0}", body(20)),
    ]
}

#[test]
fn a_secret_is_masked_by_what_it_is_called() {
    for (text, expected) in [
        ("postgres://app:s3cret@db/shop", "postgres://app:[masked]@db/shop"),
        ("redis://:p@ss/w0rd@cache:6379 is down", "redis://:[masked]@cache:6379 is down"),
        ("amqp://a:one@mq1,amqp://b:two@mq2", "amqp://a:[masked]@mq1,amqp://b:[masked]@mq2"),
        ("DB_PASSWORD=swordfish ./migrate", "DB_PASSWORD=[masked] ./migrate"),
        ("password: swordfish\nport: 5432", "password: [masked]\nport: 5432"),
        (r#"{"password": "open sesame"}"#, r#"{"password": "[masked]"}"#),
        (r#"{\"api_key\": \"9f8e7d6c5b4a\"}"#, r#"{\"api_key\": \"[masked]\"}"#),
        ("aws_secret_access_key = wJalr/K7MDENG+bPxRfiCY", "aws_secret_access_key = [masked]"),
        ("GET /v1?access_token=0a1b2c3d4e5f&page=2", "GET /v1?access_token=[masked]&page=2"),
        ("-H 'Authorization: Basic YWRtaW46YWRtaW4='", "-H 'Authorization: Basic [masked]'"),
        ("curl -u ci:letmein https://ci.test", "curl -u ci:[masked] https://ci.test"),
        ("mysql -u root -phunter2 shop", "mysql -u root -p[masked] shop"),
        ("deploy --api-key 4f9a8b7c6d5e --force", "deploy --api-key [masked] --force"),
        ("The password for staging is hunter22.", "The password for staging is [masked]."),
        ("Our API key is 0123456789abcdef0123.", "Our API key is [masked]."),
    ] {
        assert_eq!(mask(text).text, expected);
    }
}

/// Each `§` is tried with a secret that looks like one, and with one that is a plain word.
#[track_caller]
fn check_places(texts: &[&str]) {
    let secrets = ["Okapi7x9Lq", "swordfish"];
    let cases =
        texts.iter().flat_map(|text| secrets.map(|secret| (text.replace('§', secret), text.replace('§', MASK))));
    let wrong: Vec<_> =
        cases.map(|(text, expected)| (mask(&text).text, expected)).filter(|(got, expected)| got != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_secret_is_masked_by_its_place_in_a_command() {
    check_places(&[
        "docker login -u ci -p § registry.test",
        "helm registry login -p '§' registry.test",
        "redis-cli -h cache -a § ping",
        "redis-cli AUTH §",
        "redis-cli config set requirepass §",
        "docker exec cache redis-cli -a § ping | tail -1",
        "ssh db \"mongosh -u app -p § --quiet\"",
        "bash -lc 'sudo mysql -uroot -p§ shop'",
        "token=$(vault login §)",
        "aws configure set aws_secret_access_key § --profile ci",
        "npm config set //npm.test/:_authToken §",
        "git config user.password §",
        "heroku config:set STRIPE_SECRET=§",
        "kubectl create secret generic db --from-literal=url=§",
        "gh secret set DEPLOY --body \"§\"",
        "fly secrets set DATABASE=§",
        "PGPASSWORD=§ psql -p 5432",
        "export SERVICE_TOKEN='§'",
        "unknown-tool --client-secret § --dry-run",
        "unknown-tool --apiKey=§",
        "keytool -list -storepass §",
        "sqlcmd -U sa -P §",
        "htpasswd -b users ada §",
        "curl --user ci:§ https://ci.test",
        "echo § | docker login --password-stdin",
        "printf '%s' \"§\" | gh auth login --with-token",
        "echo -n § | ./unlock",
        "echo § |\n  sudo -S make install",
        "gh auth login --with-token <<< §",
        "docker login \\\n  -u ci \\\n  -p §",
        "psql -c \"ALTER USER app WITH PASSWORD '§'\"",
        "redis-cli -a § eval \"return (",
        "If it's down, run `redis-cli -a § ping` first.",
        "It's enough to run redis-cli -a § ping",
    ]);
    assert_eq!(mask("unknown-tool -u app -p Okapi7x9Lq").text, "unknown-tool -u app -p [masked]");
    assert_eq!(mask(r#"ssh db "mongosh -p 'a\$b\"c' shop""#).text, r#"ssh db "mongosh -p '[masked] shop""#);
}

#[test]
fn a_secret_is_masked_by_its_place_in_a_sentence() {
    check_places(&[
        "Always log in to staging with the password §.",
        "Use password § to log in.",
        "Sign in as admin with password \"§\" every time.",
        "The password for the admin page is §.",
        "Use § as the password.",
        "Log in with user ada and password §",
    ]);
    for text in [
        "Always log in as admin with §.",
        "Set the password to § first.",
        "§ is the staging password.",
        "Use the token § there.",
    ] {
        assert_eq!(mask(&text.replace('§', "Okapi7x9Lq")).text, text.replace('§', MASK));
    }
}

#[test]
fn a_commands_secret_is_masked_in_its_error() {
    let masked = Secrets::of("redis-cli -a Okapi7x9Lq ping").mask("WRONGPASS 'Okapi7x9Lq' refused");
    assert_eq!(masked.text, "WRONGPASS '[masked]' refused");
    assert_eq!(Secrets::of("redis-cli -a swordfish").mask("Add `-a swordfish`.").text, "Add `-a [masked]`.");
    assert_eq!(mask("PGPASSWORD=postgres psql -U postgres").text, "PGPASSWORD=[masked] psql -U postgres");
}

#[test]
fn a_signed_urls_signature_is_masked() {
    for name in ["sig", "X-Amz-Signature"] {
        let url = |signature: &str| format!("https://files.test/a.zip?se=2026&{name}={signature}&sp=r");
        assert_eq!(mask(&url(&"aB3%2F".repeat(9))).text, url(MASK));
    }
}

#[test]
fn a_private_key_is_masked_even_when_cut_short() {
    let begin = format!("-----BEGIN OPENSSH {0} KEY-----\nb3BlbnNzaC1r\nZXktdjEAAAAA", "PRIVATE");
    let end = format!("\n-----END OPENSSH {0} KEY-----", "PRIVATE");
    assert_eq!(mask(&format!("before\n{begin}{end}\nafter")).text, "before\n[masked]\nafter");
    assert_eq!(mask(&format!("before\n{begin}")).text, "before\n[masked]");
}

#[test]
fn hashes_ids_and_talk_about_secrets_survive() {
    for text in [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "image@sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "The tenant id is 123e4567-e89b-12d3-a456-426614174000.",
        "The cache key is 5d41402abc4b2a76b9719d911017c592.",
        "integrity sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
        "See http://localhost:3000/@me and ssh://git@host.test:22/a.git",
        "export GITHUB_TOKEN=$TOKEN; PASSWORD=${DB_PASSWORD}",
        "postgres://app:<password>@db/shop",
        "password = os.environ['DB_PASSWORD']",
        "token = self.lexer.next_token",
        "max_tokens=4096, PWD=/home/me",
        "SyntaxError: Unexpected token: identifier",
        "The password is stored in the vault. The token is refreshed hourly.",
        "mkdir -p build && docker run -u 1000 -p 8080:80 web && ssh -p 2222 db && cargo test -p shop",
        "mysql -u root -p shop; docker login -u ci -p \"$TOKEN\"; echo $TOKEN | docker login --password-stdin",
        "echo y | npx create-app; echo hello | grep ell; echo '{\"a\": 1}' | ./hook",
        "usage: deploy --token TOKEN [--password <password>] --token-file ./token",
        "Pass --token to authenticate, and set GITHUB_TOKEN before you run it.",
        "git commit -m 'Add auth middleware'",
        "Hash each password with argon2id, and log in with OAuth2 or 1Password.",
        "Use the password manager for that. The password is required.",
        "Log in with Web3Auth credentials, and add a single-pass parser",
        r"printf 'y\nn\ny\n' | git add -p; grep -E '^(--- PASS|--- FAIL)' log; Added logging in 25fbbfd.",
        "task-scheduler-with-a-long-name, disk-0123456789abcdefghijklmnop",
    ] {
        assert_eq!(mask(text), Masked { text: text.into(), secrets: 0 });
    }
}

#[test]
fn a_value_is_judged_with_its_name() {
    assert_eq!(mask_named("db_password", "swordfish").text, MASK);
    assert_eq!(mask_named("dsn", "pg://a:b2@db").text, "pg://a:[masked]@db");
    assert_eq!(mask_named("version", "4.2.1").text, "4.2.1");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_jumble_of_a_commands_words_is_read(
        words in prop::collection::vec(prop::sample::select(&[
            "echo", "|", "redis-cli", "-a", "-p", "login", "--token", "'", "\"", "`", "é1x9Lq", "password", "is", "set", "A_TOKEN=", "\n", "<<<",
        ][..]), 0..10),
    ) {
        let masked = mask(&words.join(" ")).text;
        prop_assert!(mask(&masked).text.matches(MASK).count() >= masked.matches(MASK).count().min(1), "{masked}");
    }

    #[test]
    fn a_token_is_masked_whatever_surrounds_it(
        before in "\\PC{0,30}[ =:\"'(\n是]",
        token in prop::sample::select(tokens()),
        after in "\\PC{0,30}",
    ) {
        let masked = mask(&format!("{before}{token}{after}")).text;
        prop_assert!(!masked.contains(&token[token.len() - 12..]), "{masked}");
        prop_assert_eq!(&mask(&masked).text, &masked);
    }
}
