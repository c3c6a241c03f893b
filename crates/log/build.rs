fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../proto/stored");
    let files = ["commands", "events", "receipts"].map(|name| format!("stored/v1/{name}.proto"));
    let descriptors = protox::compile(files, ["../../proto"])?;
    Ok(prost_build::Config::new().btree_map(["."]).compile_fds(descriptors)?)
}
