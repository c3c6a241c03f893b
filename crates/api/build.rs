use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../proto/tacit");
    let files = [
        "archive",
        "bank",
        "conversation",
        "curation",
        "daemon",
        "events",
        "history",
        "knowledge",
        "pack",
        "server",
        "source",
        "sync",
        "usage",
    ]
    .map(|name| format!("tacit/v1/{name}.proto"));
    let descriptors = protox::compile(files, ["../../proto"])?;
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    Ok(tonic_prost_build::configure().btree_map(".").compile_fds(descriptors)?)
}
