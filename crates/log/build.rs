fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../proto/stored");
    let descriptors = protox::compile(["stored/v1/events.proto", "stored/v1/receipts.proto"], ["../../proto"])?;
    Ok(prost_build::Config::new().btree_map(["."]).compile_fds(descriptors)?)
}
