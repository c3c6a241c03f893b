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
