//! Calls any RPC with a message that is made from its descriptor, and keeps the bytes of all that comes back.

use std::time::Duration;

use fastrand::Rng;
use prost::Message;
use prost::bytes::{Buf, BufMut};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor, Value};
use tacit_api::Client;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::{Code, Status};

use super::cast::{Cast, Secret};

/// How long a stream may be silent before it counts as caught up.
const QUIET: Duration = Duration::from_millis(100);

/// Its ids, names and cursors are `victim`'s. Other fields are often left out, so that many requests are valid.
pub fn request(shape: MessageDescriptor, victim: &Secret, random: &mut Rng) -> DynamicMessage {
    let mut message = DynamicMessage::new(shape.clone());
    if shape.name() == "Cursor" {
        message.transcode_from(random.choice(&victim.streams).unwrap()).unwrap();
        return message;
    }
    // A member who contributes everything has chosen to show their own fix to their colleagues.
    let is_sharing = |field: &FieldDescriptor| field.full_name() == "tacit.v1.Contribution.everything";
    for field in shape.fields().filter(|field| !field.is_map() && !is_sharing(field)) {
        let is_needed =
            ["id", "query", "question", "prompt", "text", "statement", "conversation"].contains(&field.name());
        if is_needed || random.usize(..4) == 0 {
            let value = value(&field, victim, random);
            message.set_field(&field, if field.is_list() { Value::List(vec![value]) } else { value });
        }
    }
    message
}

fn value(field: &FieldDescriptor, victim: &Secret, random: &mut Rng) -> Value {
    match field.kind() {
        Kind::Message(shape) => Value::Message(request(shape, victim, random)),
        Kind::Enum(choices) => Value::EnumNumber(random.i32(..choices.values().len() as i32).max(0)),
        Kind::Bool => Value::Bool(true),
        Kind::Uint32 => Value::U32(random.u32(1..1000)),
        Kind::String => Value::String(match field.name() {
            "id" | "ids" | "receipt" | "explain" | "episode" | "disputes" => random.choice(&victim.ids).unwrap()
                [..*random.choice(&[8, usize::MAX]).unwrap().min(&victim.ids[0].len())]
                .into(),
            "query" | "question" | "prompt" | "text" | "error" => {
                random.choice(["The wombat queue drains hourly.", "groom the wombat", Cast::ERROR]).unwrap().into()
            }
            _ => random.choice(&victim.names).unwrap().clone(),
        }),
        _ => field.kind().default_value(),
    }
}

pub async fn call(client: &Client, method: &MethodDescriptor, request: &DynamicMessage) -> (Code, Vec<u8>) {
    let (mut grpc, mut heard) = (tonic::client::Grpc::new(client.transport()), Vec::new());
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name()).try_into().unwrap();
    grpc.ready().await.unwrap();
    let listen = async {
        let mut answers =
            grpc.server_streaming(tonic::Request::new(request.encode_to_vec()), path, Raw).await?.into_inner();
        let patience = if method.is_server_streaming() { QUIET } else { crate::support::PATIENCE };
        while let Some(answer) = tokio::time::timeout(patience, answers.message()).await.unwrap_or(Ok(None))? {
            heard.extend(answer);
        }
        Ok::<_, Status>(())
    };
    match listen.await {
        Ok(()) => (Code::Ok, heard),
        Err(status) => (status.code(), [&heard, status.message().as_bytes(), status.details()].concat()),
    }
}

struct Raw;

impl Codec for Raw {
    type Encode = Vec<u8>;
    type Decode = Vec<u8>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, bytes: Vec<u8>, into: &mut EncodeBuf<'_>) -> Result<(), Status> {
        into.put_slice(&bytes);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Vec<u8>;
    type Error = Status;

    fn decode(&mut self, from: &mut DecodeBuf<'_>) -> Result<Option<Vec<u8>>, Status> {
        Ok(Some(from.copy_to_bytes(from.remaining()).into()))
    }
}
