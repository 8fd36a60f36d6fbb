fn main() -> Result<(), avro_build::Error> {
    avro_build::Config::new()
        .schemas("../suite/schemas/kinds")
        .exclude("*.avdl")
        .views(true)
        .compile()
        .map(drop)
}
